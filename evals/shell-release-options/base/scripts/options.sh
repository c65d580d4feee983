# Sourced by the release scripts.
TARGET=staging
ASSUME_YES=false

for option in "$@"; do
  case "$option" in
    --production) TARGET=production ;;
    --yes) ASSUME_YES=true ;;
    *) echo "Unknown option: $option" >&2; exit 2 ;;
  esac
done
