import java.net.LoopbackSocketImpl;
import java.net.ServerSocket;
import java.util.Arrays;

/** Runs the main class that the first argument names, with its server sockets confined to loopback. */
public final class LoopbackLauncher {
  public static void main(String[] args) throws Exception {
    ServerSocket.setSocketFactory(LoopbackSocketImpl::new);
    Object rest = Arrays.copyOfRange(args, 1, args.length);
    try {
      ClassLoader.getSystemClassLoader().loadClass(args[0]).getMethod("main", String[].class).invoke(null, rest);
    } catch (Throwable failure) {
      // Threads that the server has started would keep a failed JVM alive.
      (failure.getCause() == null ? failure : failure.getCause()).printStackTrace();
      System.exit(1);
    }
  }
}
