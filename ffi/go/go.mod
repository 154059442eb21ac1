module holecopy

go 1.19
