import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import javassist.ClassPool;
import javassist.CtClass;

/**
 * A Java agent that moves every listening socket to the loopback address.
 *
 * <p>Hadoop's shuffle service and application master bind 0.0.0.0 whatever the configuration says.
 * All of the JDK's TCP sockets bind through one method, which this rewrites. If that fails, the JVM
 * does not start.
 */
public final class LoopbackOnly {
  public static void premain(String arguments, Instrumentation jvm) throws Exception {
    CtClass net = ClassPool.getDefault().get("sun.nio.ch.Net");
    net.getMethod("bind", "(Ljava/net/ProtocolFamily;Ljava/io/FileDescriptor;Ljava/net/InetAddress;I)V")
        .insertBefore("if (!$3.isLoopbackAddress()) $3 = java.net.InetAddress.getLoopbackAddress();");
    jvm.redefineClasses(new ClassDefinition(Class.forName(net.getName()), net.toBytecode()));
  }
}
