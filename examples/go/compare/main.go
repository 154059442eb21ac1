// Prints a file's digest, and says whether another file is equal to it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: compare FIRST SECOND")
	}
	ctx, first, second := context.Background(), os.Args[1], os.Args[2]
	sum, err := holecopy.Digest(ctx, first, &holecopy.DigestOptions{Algorithm: holecopy.AlgorithmSHA256})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum.Digest)
	report, err := holecopy.Compare(ctx, first, second, nil)
	if err != nil {
		log.Fatal(err)
	}
	if report.Equal {
		fmt.Println("they are equal")
	} else {
		fmt.Println("they differ at", report.FirstDifference)
	}
}
