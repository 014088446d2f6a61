package io.sparkflame.spark;

import io.sparkflame.expressions.CodeMap;
import io.sparkflame.expressions.MethodCode;
import io.sparkflame.expressions.Place;
import io.sparkflame.expressions.Unmapped;
import io.sparkflame.sampling.CodeOffsets;
import io.sparkflame.util.Recent;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.codegen.GeneratedClass;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;
import org.codehaus.janino.util.ClassFile;

/** Compiles generated source as Spark does, but with line numbers. The class is never loaded. */
final class LineCompiler {
  private static final int MAX_LINES = 0xffff;
  private static final int INVOKEVIRTUAL = 0xb6;
  private static final int INVOKEINTERFACE = 0xb9;
  private static final int LDC_W = 0x13;

  private static final String[] IMPORTS = {
    "org.apache.spark.TaskContext",
    "org.apache.spark.TaskKilledException",
    "org.apache.spark.executor.InputMetrics",
    "org.apache.spark.sql.catalyst.InternalRow",
    "org.apache.spark.sql.catalyst.util.*",
    "org.apache.spark.sql.errors.QueryExecutionErrors",
    "org.apache.spark.sql.types.Decimal",
    "org.apache.spark.unsafe.Platform",
    "org.apache.spark.unsafe.types.*"
  };

  /** A stream, or a loop, runs the same code again and again. */
  private static final Recent<List<MethodCode>> COMPILED = new Recent<>(1 << 20);

  private LineCompiler() {}

  /** Takes the place of each line of the source. */
  static CodeMap map(String source, Place[] places, boolean isCertain) throws Exception {
    if (places.length > MAX_LINES) {
      throw new Unmapped("its source has more lines than a class can number");
    }
    return new CodeMap(COMPILED.get(source, () -> compile(source)), places, isCertain);
  }

  private static List<MethodCode> compile(String source)
      throws ReflectiveOperationException, CompileException, IOException {
    ClassBodyEvaluator compiler = new ClassBodyEvaluator();
    compiler.setParentClassLoader(Thread.currentThread().getContextClassLoader());
    compiler.setClassName(CodeOffsets.GENERATED.replace("$", ""));
    compiler.setDefaultImports(IMPORTS);
    compiler.setExtendedClass(GeneratedClass.class);
    compiler.setDebuggingInformation(false, true, false);
    compiler.cook(source);
    List<MethodCode> methods = new ArrayList<>();
    for (byte[] bytes : compiler.getBytecodes().values()) {
      ClassFile file = new ClassFile(new ByteArrayInputStream(bytes));
      if (file.getThisClassName().startsWith(CodeOffsets.GENERATED)) {
        for (ClassFile.MethodInfo method : file.methodInfos) {
          read(file, method, methods);
        }
      }
    }
    return methods;
  }

  private static void read(ClassFile file, ClassFile.MethodInfo info, List<MethodCode> methods)
      throws ReflectiveOperationException {
    Object attribute = named("CodeAttribute", info.getAttributes());
    if (attribute == null) {
      return;
    }
    byte[] code = (byte[]) Reflect.field(attribute, "code");
    String owner = file.getThisClassName().substring(CodeOffsets.GENERATED.length());
    MethodCode method = new MethodCode(owner + "." + info.getName(), code.length);
    for (int offset = 0; offset + 2 < code.length; offset++) {
      int operation = code[offset] & 0xff;
      int index = (code[offset + 1] & 0xff) << 8 | code[offset + 2] & 0xff;
      // The line table's name moves later constants up by one, so this load was shorter without it.
      if (operation == LDC_W && index == 256) {
        return;
      }
      String callee =
          operation >= INVOKEVIRTUAL && operation <= INVOKEINTERFACE ? methodAt(file, index) : null;
      if (callee != null) {
        method.addCall(offset, callee);
      }
    }
    Object table =
        named("LineNumberTableAttribute", (Object[]) Reflect.field(attribute, "attributes"));
    for (Object entry :
        table == null ? new Object[0] : (Object[]) Reflect.field(table, "entries")) {
      ClassFile.LineNumberTableAttribute.Entry line =
          (ClassFile.LineNumberTableAttribute.Entry) entry;
      method.lineFrom(line.startPc & 0xffff, line.lineNumber & 0xffff);
    }
    methods.add(method);
  }

  private static Object named(String className, Object[] attributes) {
    for (Object attribute : attributes) {
      if (attribute.getClass().getSimpleName().equals(className)) {
        return attribute;
      }
    }
    return null;
  }

  /** Null where the bytes were another instruction's operands, and name no method. */
  private static String methodAt(ClassFile file, int index) throws ReflectiveOperationException {
    List<?> pool = (List<?>) Reflect.field(file, "constantPool");
    Object constant = index < pool.size() ? pool.get(index) : null;
    if (constant instanceof ClassFile.ConstantMethodrefInfo) {
      return ((ClassFile.ConstantMethodrefInfo) constant).getNameAndType(file).getName(file);
    }
    return constant instanceof ClassFile.ConstantInterfaceMethodrefInfo
        ? ((ClassFile.ConstantInterfaceMethodrefInfo) constant).getNameAndType(file).getName(file)
        : null;
  }
}
