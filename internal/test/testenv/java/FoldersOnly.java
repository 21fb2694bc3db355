import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** A file system in which every path is an empty folder. It makes no call, and refuses all work on files. */
public class FoldersOnly extends FileSystem {
  private URI root;

  @Override public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    root = URI.create(name.getScheme() + "://" + name.getAuthority());
  }

  @Override public URI getUri() { return root; }
  @Override public Path getWorkingDirectory() { return new Path(root + "/"); }
  @Override public void setWorkingDirectory(Path path) {}
  @Override public boolean mkdirs(Path path, FsPermission permission) { return true; }
  @Override public FileStatus getFileStatus(Path path) { return new FileStatus(0, true, 0, 0, 0, path); }
  @Override public FileStatus[] listStatus(Path path) { return new FileStatus[0]; }

  @Override public boolean rename(Path from, Path to) throws IOException { throw refusal(); }
  @Override public boolean delete(Path path, boolean recursive) throws IOException { throw refusal(); }
  @Override public FSDataInputStream open(Path path, int buffer) throws IOException { throw refusal(); }
  @Override public FSDataOutputStream append(Path path, int buffer, Progressable progress) throws IOException { throw refusal(); }

  @Override public FSDataOutputStream create(Path path, FsPermission permission, boolean overwrite, int buffer, short replicas,
      long blockSize, Progressable progress) throws IOException {
    throw refusal();
  }

  private static IOException refusal() { return new IOException("this file system has only folders"); }
}
