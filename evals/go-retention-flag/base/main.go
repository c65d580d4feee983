package main

import (
	"flag"
	"log"
	"time"
)

func main() {
	dir := flag.String("dir", "/var/log/app", "the folder to sweep")
	keep := flag.Uint("keep", 30, "how many days of logs to keep")
	flag.Parse()

	cutoff := time.Now().Add(-time.Duration(*keep) * 24 * time.Hour)
	if err := sweep(*dir, cutoff); err != nil {
		log.Fatal(err)
	}
}
