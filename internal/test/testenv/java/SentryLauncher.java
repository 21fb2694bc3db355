import org.apache.sentry.service.thrift.SentryService;

/** Runs Sentry's service command, whose own main class is in an artifact that is not needed otherwise. */
public class SentryLauncher {
  public static void main(String[] args) throws Exception {
    new SentryService.CommandImpl().run(args);
  }
}
