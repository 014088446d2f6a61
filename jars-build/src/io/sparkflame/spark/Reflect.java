package io.sparkflame.spark;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.List$;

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

  /**
   * Gives a copy the values that the original has worked out lazily, and does not send to tasks.
   */
  static void copyTransients(Object original, Object copy) throws ReflectiveOperationException {
    for (Field field : original.getClass().getDeclaredFields()) {
      if (Modifier.isTransient(field.getModifiers()) && !Modifier.isFinal(field.getModifiers())) {
        field.setAccessible(true);
        field.set(copy, field.get(original));
      }
    }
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

  /** Calls the method of that name that takes those arguments, whatever its declared types. */
  static Object call(Object owner, String name, Object... arguments)
      throws ReflectiveOperationException {
    for (Method method : owner.getClass().getMethods()) {
      if (method.getName().equals(name) && !method.isBridge() && takes(method, arguments)) {
        return method.invoke(owner, arguments);
      }
    }
    throw new NoSuchMethodException(owner.getClass().getName() + "." + name);
  }

  /** For a method that has a second parameter, with a default, in later versions of Spark. */
  static Object callWithDefault(Object owner, String name, Object argument)
      throws ReflectiveOperationException {
    String second = name + "$default$2";
    return Arrays.stream(owner.getClass().getMethods()).anyMatch(m -> m.getName().equals(second))
        ? call(owner, name, argument, call(owner, second))
        : call(owner, name, argument);
  }

  static Object create(String className, Object... arguments) throws ReflectiveOperationException {
    for (Constructor<?> constructor : load(className).getConstructors()) {
      if (takes(constructor, arguments)) {
        return constructor.newInstance(arguments);
      }
    }
    throw new NoSuchMethodException(className + ".<init>");
  }

  private static boolean takes(Executable callee, Object[] arguments) {
    Class<?>[] types = callee.getParameterTypes();
    boolean fits = types.length == arguments.length;
    for (int index = 0; fits && index < types.length; index++) {
      fits =
          types[index] == boolean.class
              ? arguments[index] instanceof Boolean
              : types[index].isInstance(arguments[index]);
    }
    return fits;
  }

  /** A Scala object. */
  static Object module(String name) throws ReflectiveOperationException {
    return load(name + "$").getField("MODULE$").get(null);
  }

  private static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, true, Reflect.class.getClassLoader());
  }

  /** A Scala list, which is a Seq under Scala 2.12 and 2.13. */
  static Object sequence(List<?> elements) {
    scala.collection.immutable.List<Object> list = List$.MODULE$.empty();
    for (int index = elements.size() - 1; index >= 0; index--) {
      list = new $colon$colon<>(elements.get(index), list);
    }
    return list;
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
