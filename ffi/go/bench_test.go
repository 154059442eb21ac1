//go:build linux

package holecopy

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	. "holecopy/internal/fixture"
)

// smallFile times copies of a 4 KiB file, each to a new name, in TMPDIR.
func smallFile(b *testing.B, copyFile func(source, destination string) error) {
	dir, content := b.TempDir(), bytes.Repeat([]byte("data"), 1024)
	source := filepath.Join(dir, "source")
	Must(b, os.WriteFile(source, content, 0o644))
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		if err := copyFile(source, source+strconv.Itoa(i)); err != nil {
			b.Fatal(err)
		}
	}
	b.StopTimer()
	last, err := os.ReadFile(source + strconv.Itoa(b.N-1))
	Must(b, err)
	Equal(b, bytes.Equal(last, content), true)
}

func smallFileWith(b *testing.B, ctx context.Context, options *CopyOptions) {
	smallFile(b, func(source, destination string) error {
		return only(CopyFile(ctx, source, destination, options))
	})
}

func BenchmarkSmallFileCopyFile(b *testing.B) {
	smallFileWith(b, background, nil)
}

func BenchmarkSmallFileCancellable(b *testing.B) {
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	smallFileWith(b, ctx, nil)
}

func BenchmarkSmallFileWithProgress(b *testing.B) {
	smallFileWith(b, background, &CopyOptions{Progress: func(Progress) {}})
}

func BenchmarkSmallFileIOCopy(b *testing.B) {
	smallFile(b, func(source, destination string) error {
		from, err := os.Open(source)
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := os.Create(destination)
		if err != nil {
			return err
		}
		if _, err := io.Copy(to, from); err != nil {
			to.Close()
			return err
		}
		return to.Close()
	})
}
