package statements;

import java.util.Date;

public record Entry(Date bookedAt, long cents) {}
