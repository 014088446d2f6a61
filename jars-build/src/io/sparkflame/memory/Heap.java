package io.sparkflame.memory;

import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** This JVM's heap, as its collectors last left it. It never starts a collection. */
final class Heap {
  /** In use after the latest collection of any kind; before the first, in use now. */
  long afterCollection;

  /** Likewise, but with the old generation as it was when it was itself last collected. */
  long live;

  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class);
  private final List<MemoryPoolMXBean> pools =
      new ArrayList<>(ManagementFactory.getMemoryPoolMXBeans());
  private final long[] counts = new long[collectors.size()];
  private boolean wasCollected;

  Heap() {
    pools.removeIf(pool -> pool.getType() != MemoryType.HEAP);
  }

  void look() {
    GcInfo latest = null;
    for (int index = 0; index < counts.length; index++) {
      long before = counts[index];
      counts[index] = collectors.get(index).getCollectionCount();
      GcInfo info = counts[index] > before ? collectors.get(index).getLastGcInfo() : null;
      // The pauses of a concurrent collector are listed too, with no sizes.
      if (info != null && usedAfter(info) > 0) {
        latest = latest == null || info.getEndTime() > latest.getEndTime() ? info : latest;
      }
    }
    if (latest != null) {
      wasCollected = true;
      afterCollection = usedAfter(latest);
      live = 0;
      for (MemoryPoolMXBean pool : pools) {
        MemoryUsage usage = pool.getCollectionUsage();
        live += usage == null ? 0 : usage.getUsed();
      }
    } else if (!wasCollected) {
      afterCollection = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
  }

  private long usedAfter(GcInfo collection) {
    Map<String, MemoryUsage> after = collection.getMemoryUsageAfterGc();
    long used = 0;
    for (MemoryPoolMXBean pool : pools) {
      used += after.containsKey(pool.getName()) ? after.get(pool.getName()).getUsed() : 0;
    }
    return used;
  }
}
