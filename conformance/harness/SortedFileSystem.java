import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * Shows the folder fs.sorted.root as sorted://lake/, listed in key order like an object store.
 * Spark's order among equal splits depends on the listing order and on the URI. On a plain disk
 * both change from run to run, so no recording could be repeated.
 */
public final class SortedFileSystem extends RawLocalFileSystem {
  @Override
  public URI getUri() {
    return URI.create("sorted://lake/");
  }

  @Override
  public String getScheme() {
    return "sorted";
  }

  @Override
  protected Path getInitialWorkingDirectory() {
    return new Path(getUri());
  }

  @Override
  public File pathToFile(Path path) {
    return new File(getConf().get("fs.sorted.root"), path.toUri().getPath());
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    File file = pathToFile(path);
    if (!file.exists()) {
      throw new FileNotFoundException(path.toString());
    }
    return new FileStatus(
        file.length(), file.isDirectory(), 1, 1 << 25, file.lastModified(), makeQualified(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    if (!pathToFile(path).isDirectory()) {
      return new FileStatus[] {getFileStatus(path)};
    }
    FileStatus[] children = super.listStatus(path);
    Arrays.sort(children, Comparator.comparing(SortedFileSystem::key, Arrays::compareUnsigned));
    return children;
  }

  private static byte[] key(FileStatus status) {
    String name = status.getPath().getName() + (status.isDirectory() ? "/" : "");
    return name.getBytes(StandardCharsets.UTF_8);
  }
}
