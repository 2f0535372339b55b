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
	MaxTrimmedPieces  = 10_000  // lines, $ and % in one string that trims white space with ~
	MaxComputedBytes  = 250_000 // what the operators and loops of one tfvars file may handle
)

func tooLarge(name string) Problems {
	return problemf(name, 0, "is larger than the limit of 1 MB (%d bytes)", MaxBytes)
}

func tooManyFiles(name string) Problems {
	return problemf(name, 0, "holds more than the limit of %d files", MaxFiles)
}
