package probes;

import java.lang.invoke.MethodType;
import java.util.Arrays;

/** Checks a reference from the jar against the classes that are installed. */
public final class Links {
  private Links() {}

  public static boolean resolves(String owner, String name, String descriptor) {
    try {
      Class<?> type = Class.forName(owner, false, Links.class.getClassLoader());
      MethodType wanted = MethodType.fromMethodDescriptorString(descriptor, type.getClassLoader());
      if (name.equals("<init>")) {
        return type.getDeclaredConstructor(wanted.parameterArray()) != null;
      }
      return Arrays.stream(type.getMethods())
          .filter(method -> method.getName().equals(name))
          .anyMatch(
              method ->
                  MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                      .equals(wanted));
    } catch (ReflectiveOperationException | TypeNotPresentException missing) {
      return false;
    }
  }
}
