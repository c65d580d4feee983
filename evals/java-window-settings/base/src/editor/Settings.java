package editor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

public final class Settings {
    private Settings() {}

    /** The window's layout. Nothing is saved until the editor is first closed, and till then the defaults apply. */
    public static Properties load(Path file, Properties defaults) throws IOException {
        Properties settings = new Properties(defaults);
        if (!Files.notExists(file)) {
            try (var reader = Files.newBufferedReader(file)) {
                settings.load(reader);
            }
        }
        return settings;
    }
}
