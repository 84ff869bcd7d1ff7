if HAVE_RSVG
pkglibexec_PROGRAMS += ckx-pdf
endif
ckx_pdf_SOURCES = src/report/pdf/main.c
ckx_pdf_CPPFLAGS = $(AM_CPPFLAGS) $(PDF_CFLAGS)
ckx_pdf_LDADD = $(LDADD) $(PDF_LIBS)
