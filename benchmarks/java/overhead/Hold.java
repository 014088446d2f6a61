package overhead;

import java.util.concurrent.Semaphore;

/** Stops a sampler between two ticks, by holding its monitor. */
final class Hold {
  private final Semaphore asked = new Semaphore(0);
  private final Semaphore done = new Semaphore(0);

  private boolean isHeld;

  Hold(Object monitor) {
    Thread holder =
        new Thread(
            () -> {
              while (true) {
                asked.acquireUninterruptibly();
                synchronized (monitor) {
                  done.release();
                  asked.acquireUninterruptibly();
                }
              }
            });
    holder.setDaemon(true);
    holder.start();
  }

  synchronized void set(boolean held) {
    if (held != isHeld) {
      isHeld = held;
      asked.release();
      done.acquireUninterruptibly(held ? 1 : 0);
    }
  }
}
