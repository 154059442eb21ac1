// Prints the offset and length of each stretch of data in a file.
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
		log.Fatal("usage: extents FILE")
	}
	stream, err := holecopy.Extents(context.Background(), os.Args[1], nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer stream.Close()
	if stream.Accuracy != holecopy.AccuracyExact {
		log.Print("the map is not exact: ", stream.Reason)
	}
	for stream.Next() {
		fmt.Println(stream.Extent().Offset, stream.Extent().Length)
	}
	if err := stream.Err(); err != nil {
		log.Fatal(err)
	}
}
