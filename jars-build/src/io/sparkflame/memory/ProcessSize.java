package io.sparkflame.memory;

import io.sparkflame.util.KernelFiles;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What Linux says of one process at one moment. Sizes are bytes, and zero once it has ended. */
final class ProcessSize {
  final long resident;
  final long highestResident;
  final long highestAddressSpace;
  final long pid;
  final long parent;
  final boolean isPython;

  ProcessSize(Object pid) {
    String status = KernelFiles.text("/proc/" + pid + "/status");
    resident = KernelFiles.numberAfter(status, "\nVmRSS:") << 10;
    highestResident = KernelFiles.numberAfter(status, "\nVmHWM:") << 10;
    highestAddressSpace = KernelFiles.numberAfter(status, "\nVmPeak:") << 10;
    this.pid = KernelFiles.numberAfter(status, "\nPid:");
    parent = KernelFiles.numberAfter(status, "\nPPid:");
    isPython = status.startsWith("Name:\tpy");
  }

  /** As spark.executor.pyspark.memory sets it; zero if there is none. */
  static long addressSpaceLimit(long pid) {
    return KernelFiles.numberAfter(
        KernelFiles.text("/proc/" + pid + "/limits"), "Max address space");
  }

  /** The processes that one thread has started. */
  static List<Long> childrenOf(long pid, Object thread) {
    List<Long> children = new ArrayList<>();
    String text = KernelFiles.text("/proc/" + pid + "/task/" + thread + "/children");
    for (String child : text.split(" ")) {
      if (!child.isEmpty()) {
        children.add(Long.valueOf(child));
      }
    }
    return children;
  }

  /** The Python that started this JVM, or that it has started so far. */
  List<Long> scripts() {
    boolean isPythonsChild = System.getenv("_PYSPARK_DRIVER_CONN_INFO_PATH") != null;
    return isPythonsChild ? Collections.singletonList(parent) : pythonChildren();
  }

  List<Long> pythonChildren() {
    List<Long> found = new ArrayList<>();
    String[] threads = new File("/proc/" + pid + "/task").list();
    for (String thread : threads == null ? new String[0] : threads) {
      found.addAll(childrenOf(pid, thread));
    }
    found.removeIf(child -> !new ProcessSize(child).isPython);
    return found;
  }
}
