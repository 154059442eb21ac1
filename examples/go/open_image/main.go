// Reads a base and its diffs as one image, with no merge.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: open_image BASE [DIFF...]")
	}
	ctx := context.Background()
	var diffs []holecopy.Diff
	for _, path := range os.Args[2:] {
		diffs = append(diffs, holecopy.Diff{Path: path})
	}
	image, err := holecopy.OpenImage(ctx, os.Args[1], diffs, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer image.Close()

	start := make([]byte, 4)
	if _, err := image.ReadAt(start, 0); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bytes, which begin with %x\n", image.Size(), start)
	err = image.Scan(ctx, 1<<20, func(offset int64, chunk []byte) error {
		_, err := fmt.Printf("%d bytes at %d\n", len(chunk), offset)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
