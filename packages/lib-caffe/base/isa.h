#ifndef CAFFE_ISA_H
#define CAFFE_ISA_H

/* The instruction set that the library was built for, such as "AVX2+FMA". */
const char *isa_name(void);

#endif
