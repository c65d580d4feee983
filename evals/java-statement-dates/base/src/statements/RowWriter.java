package statements;

import java.text.SimpleDateFormat;
import java.util.Locale;
import java.util.TimeZone;

public final class RowWriter {
    public String row(Entry entry) {
        SimpleDateFormat day = new SimpleDateFormat("yyyy-MM-dd", Locale.ROOT);
        day.setTimeZone(TimeZone.getTimeZone("UTC"));
        return day.format(entry.bookedAt()) + "," + entry.cents();
    }
}
