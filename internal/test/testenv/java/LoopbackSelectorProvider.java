package sun.nio.ch;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ServerSocketChannel;

/** Binds every server channel to loopback. It must be on the boot class path of Java 8. */
public class LoopbackSelectorProvider extends PollSelectorProvider {
  @Override
  public ServerSocketChannel openServerSocketChannel() throws IOException {
    return new ServerSocketChannelImpl(this) {
      @Override
      public ServerSocketChannel bind(SocketAddress address, int backlog) throws IOException {
        int port = address == null ? 0 : ((InetSocketAddress) address).getPort();
        return super.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), backlog);
      }
    };
  }
}
