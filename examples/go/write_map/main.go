// Prints a diff's map, by which it can be merged after it has lost its holes.
package main

import (
	"context"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: write_map DIFF > MAP")
	}
	if _, err := holecopy.WriteMap(context.Background(), os.Args[1], os.Stdout, nil); err != nil {
		log.Fatal(err)
	}
}
