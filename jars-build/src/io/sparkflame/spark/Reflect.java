package io.sparkflame.spark;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reaches the parts of Spark that are private, or whose types differ between versions. */
final class Reflect {
  /** A look-up searches all of a Scala collection's many traits. */
  private static final ClassValue<Map<String, Method>> METHODS =
      new ClassValue<Map<String, Method>>() {
        @Override
        protected Map<String, Method> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private Reflect() {}

  static Object field(Object owner, String name) throws ReflectiveOperationException {
    return find(owner, name).get(owner);
  }

  static void set(Object owner, String name, Object value) throws ReflectiveOperationException {
    find(owner, name).set(owner, value);
  }

  private static Field find(Object owner, String name) throws NoSuchFieldException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        // Scala prefixes a private field's name where an inner class uses it.
        if (field.getName().equals(name) || field.getName().endsWith("$$" + name)) {
          field.setAccessible(true);
          return field;
        }
      }
    }
    throw new NoSuchFieldException(owner.getClass().getName() + "." + name);
  }

  /** The values of the object's own fields; for a lambda, what it captured. */
  static List<Object> fields(Object owner) throws ReflectiveOperationException {
    List<Object> values = new ArrayList<>();
    for (Field field : owner.getClass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        values.add(field.get(owner));
      }
    }
    return values;
  }

  static Object call(Object owner, String name) throws ReflectiveOperationException {
    Map<String, Method> known = METHODS.get(owner.getClass());
    Method method = known.get(name);
    if (method == null) {
      method = owner.getClass().getMethod(name);
      method.setAccessible(true);
      known.put(name, method);
    }
    return method.invoke(owner);
  }

  /** The elements of a Scala collection, under Scala 2.12 or 2.13. */
  static <T> List<T> elements(Object collection, Class<T> type)
      throws ReflectiveOperationException {
    scala.collection.Iterator<?> iterator =
        (scala.collection.Iterator<?>) call(collection, "iterator");
    List<T> elements = new ArrayList<>();
    while (iterator.hasNext()) {
      elements.add(type.cast(iterator.next()));
    }
    return elements;
  }
}
