// Saves standard input, of a known length, as a sparse file.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: copy_stream LENGTH OUTPUT")
	}
	length, err := strconv.ParseInt(os.Args[1], 10, 64)
	if err != nil {
		log.Fatal(err)
	}
	options := holecopy.StreamOptions{Length: length, HasLength: true}
	report, err := holecopy.CopyStream(context.Background(), os.Stdin, os.Args[2], &options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.BytesWritten, "bytes written")
}
