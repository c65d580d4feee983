package statements;

import java.util.List;

public final class Export {
    private final RowWriter writer = new RowWriter();

    public List<String> rows(List<Entry> entries) {
        return entries.parallelStream().map(writer::row).toList();
    }
}
