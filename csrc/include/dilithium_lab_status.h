/* What the library's calls return. Anything but DL_OK means that there is no result to use. */
#ifndef DILITHIUM_LAB_STATUS_H
#define DILITHIUM_LAB_STATUS_H

typedef enum {
    DL_OK,
    DL_BAD_PARAMETERS,    /* an argument is missing, misplaced, or not one that the call takes */
    DL_BAD_KEY,           /* a private key is malformed, or is not that of the public key */
    DL_ATTEMPTS_EXCEEDED, /* signing reached its cap */
    DL_NO_MEMORY,         /* a workspace, or the room for a matrix, is too small */
    DL_BAD_HINT,          /* this and the next two say why a signature was refused */
    DL_BAD_NORM,
    DL_BAD_CHALLENGE,
    DL_UNFINISHED,   /* call again to go on */
    DL_BAD_LENGTH,   /* a buffer does not have the length that it must */
    DL_BAD_MATRIX,   /* a stored matrix is damaged, or is that of another key */
    DL_BAD_PROGRESS, /* a progress record is damaged, or is that of another signature */
    DL_FAULT         /* a new signature did not verify, and was erased */
} dl_status;

#endif
