package java.net;

import java.io.IOException;

/**
 * A server socket that binds loopback when it is asked to bind every interface. It must be on the boot class path of
 * Java 8, whose own implementation is private to this package.
 */
public final class LoopbackSocketImpl extends SocksSocketImpl {
  @Override
  protected synchronized void bind(InetAddress address, int port) throws IOException {
    super.bind(address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address, port);
  }
}
