// Turns the zeros of an image into holes, and says what it then costs.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: dig_holes IMAGE")
	}
	dug, err := holecopy.DigHoles(context.Background(), os.Args[1], nil)
	if err != nil {
		log.Fatal(err)
	}
	usage, err := holecopy.Usage(context.Background(), os.Args[1], nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d bytes of zeros, %d allocated\n", dug.ZeroBytes, usage.Allocated)
}
