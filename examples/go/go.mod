module examples

go 1.19

require holecopy v0.0.0

replace holecopy => ../../ffi/go
