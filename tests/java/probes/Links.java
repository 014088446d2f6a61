package probes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Checks a reference from the jar against the classes that are installed. */
public final class Links {
  private Links() {}

  /** Resolves one method as the JVM would; reflection would load what all the others name. */
  public static boolean resolves(String owner, String name, String descriptor) {
    try {
      Class<?> type = Class.forName(owner, false, Links.class.getClassLoader());
      MethodType wanted = MethodType.fromMethodDescriptorString(descriptor, type.getClassLoader());
      if (name.equals("<init>")) {
        return type.getDeclaredConstructor(wanted.parameterArray()) != null;
      }
      try {
        return MethodHandles.publicLookup().findVirtual(type, name, wanted) != null;
      } catch (IllegalAccessException isStatic) {
        return MethodHandles.publicLookup().findStatic(type, name, wanted) != null;
      }
    } catch (ReflectiveOperationException | TypeNotPresentException missing) {
      return false;
    }
  }
}
