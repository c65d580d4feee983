package main

import (
	"flag"
	"log"
	"time"
)

func main() {
	dir := flag.String("dir", "/var/log/app", "the folder to sweep")
	keep := flag.Uint("keep", 720, "how many hours of logs to keep")
	flag.Parse()

	cutoff := time.Now().Add(-time.Duration(*keep) * time.Hour)
	if err := sweep(*dir, cutoff); err != nil {
		log.Fatal(err)
	}
}
