package datafile

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var (
	errCutChunk  = errors.New("it ends inside a chunk")
	errLongChunk = errors.New("a chunk is longer than the file's block size")
)

const (
	// A chunk starts with three bytes: its length, and in the lowest bit whether it is stored as it is.
	chunkHeader = 3
	// maxBlockSize is the most that those can say, and usualBlockSize what readers assume of a file that names none.
	maxBlockSize, usualBlockSize = 1 << 23, 256 << 10
)

// decompressORC returns the chunks that it could read, with an error too. That is ErrTooLarge past maxFooter.
func decompressORC(compression string, content []byte, blockSize int64) (plain message, err error) {
	if compression == "" {
		return content, nil
	}
	if blockSize == 0 {
		blockSize = usualBlockSize
	}
	block := make([]byte, min(blockSize, maxBlockSize))
	decompress := chunkDecoder(compression)
	for len(content) > 0 {
		if len(content) < chunkHeader {
			return plain, errCutChunk
		}
		end := chunkHeader + (int(content[0])|int(content[1])<<8|int(content[2])<<16)>>1
		if end > len(content) {
			return plain, errCutChunk
		}
		chunk := content[chunkHeader:end]
		if content[0]&1 == 0 {
			if chunk, err = decompress(chunk, block); err != nil {
				return plain, err
			}
		}
		if len(plain)+len(chunk) > maxFooter {
			return plain, ErrTooLarge
		}
		plain, content = append(plain, chunk...), content[end:]
	}
	return plain, nil
}

// chunkDecoder returns a function that decompresses into the start of a block.
func chunkDecoder(compression string) func(chunk, block []byte) ([]byte, error) {
	switch compression {
	case "zlib":
		stream := flate.NewReader(nil)
		return func(chunk, block []byte) ([]byte, error) {
			err := stream.(flate.Resetter).Reset(bytes.NewReader(chunk), nil)
			return readBlock(stream, block, err)
		}
	case "brotli":
		stream := brotli.NewReader(nil)
		return func(chunk, block []byte) ([]byte, error) {
			return readBlock(stream, block, stream.Reset(bytes.NewReader(chunk)))
		}
	case "zstd":
		// With a concurrency of one it starts no goroutine, and so needs no closing.
		stream, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxPage))
		return func(chunk, block []byte) ([]byte, error) {
			if err != nil {
				return nil, err
			}
			return stream.DecodeAll(chunk, block[:0])
		}
	case "snappy":
		return func(chunk, block []byte) ([]byte, error) {
			if length, err := snappy.DecodedLen(chunk); err == nil && length > len(block) {
				return nil, errLongChunk
			}
			return snappy.Decode(block, chunk)
		}
	case "lz4":
		return func(chunk, block []byte) ([]byte, error) {
			length, err := lz4.UncompressBlock(chunk, block)
			return block[:length], err
		}
	}
	return decompressLZO
}

func readBlock(stream io.Reader, block []byte, resetErr error) ([]byte, error) {
	if resetErr != nil {
		return nil, resetErr
	}
	plain := bytes.NewBuffer(block[:0])
	if _, err := plain.ReadFrom(io.LimitReader(stream, int64(len(block))+1)); err != nil {
		return nil, err
	}
	if plain.Len() > len(block) {
		return nil, errLongChunk
	}
	return plain.Bytes(), nil
}
