package parcels;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

public final class ParcelTable {
    private final Connection db;

    public ParcelTable(Connection db) {
        this.db = db;
    }

    public void save(long id, Status status) throws SQLException {
        try (var update = db.prepareStatement("UPDATE parcels SET status = ? WHERE id = ?")) {
            update.setInt(1, status.ordinal());
            update.setLong(2, id);
            update.executeUpdate();
        }
    }

    public Optional<Status> load(long id) throws SQLException {
        try (var query = db.prepareStatement("SELECT status FROM parcels WHERE id = ?")) {
            query.setLong(1, id);
            var rows = query.executeQuery();
            return rows.next() ? Optional.of(Status.values()[rows.getInt(1)]) : Optional.empty();
        }
    }
}
