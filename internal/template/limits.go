package template

// Limits that RFS documents.
const (
	MaxInlineBytes = 51_200  // of template_body, and of vars_body
	MaxBytes       = 1 << 20 // of a template, packed or unpacked, and of a tfvars file
	MaxFiles       = 100
	MaxNameBytes   = 255
	MaxPathBytes   = 2048
	MaxModules     = 50 // the international site stops at 25, which is left to the service
	MaxModuleDepth = 3
	MaxCount       = 1024
)

// Limits of our own, far beyond what people write. They keep reading quick and the stack shallow.
const (
	MaxNesting        = 128     // brackets, blocks and interpolations inside one another
	MaxOperators      = 1000    // operators and indexes in one expression
	MaxNumberLength   = 2000    // characters of a number
	MaxNumberExponent = 1000    // powers of ten, in either direction
	MaxComputedBytes  = 250_000 // that the loops and conditionals of one file could compute, judged by their text
	MaxTypeNesting    = 10      // objects inside one another in the type of a variable
	MaxDefaultValues  = 100_000 // that the optional() defaults of one type add to an object
)

// MaxStringWork bounds the sum, over the strings of a file, of their bytes times their lines, $ and % signs.
// It is more than any text of MaxInlineBytes can reach.
const MaxStringWork = 3_000_000_000

func tooLarge(name string) Problems {
	return problemf(name, 0, "is larger than the limit of 1 MB (%d bytes)", MaxBytes)
}

func tooManyFiles(name string) Problems {
	return problemf(name, 0, "holds more than the limit of %d files", MaxFiles)
}
