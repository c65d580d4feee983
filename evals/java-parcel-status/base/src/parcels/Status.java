package parcels;

public enum Status {
    CREATED("Label printed"),
    IN_TRANSIT("On its way"),
    DELIVERED("Delivered"),
    RETURNED("Returned to sender");

    private final String caption;

    Status(String caption) {
        this.caption = caption;
    }

    public String caption() {
        return caption;
    }
}
