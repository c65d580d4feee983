package main

import (
	"os"
	"path/filepath"
	"time"
)

func sweep(dir string, cutoff time.Time) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*.log"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.ModTime().Before(cutoff) {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
