package statements;

import java.text.SimpleDateFormat;
import java.util.Locale;
import java.util.TimeZone;

public final class RowWriter {
    private final SimpleDateFormat day = new SimpleDateFormat("yyyy-MM-dd", Locale.ROOT);

    public RowWriter() {
        day.setTimeZone(TimeZone.getTimeZone("UTC"));
    }

    public String row(Entry entry) {
        return day.format(entry.bookedAt()) + "," + entry.cents();
    }
}
