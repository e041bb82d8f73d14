/* Private to this folder: one request and its reply on a libcurl handle, whoever drives it. */
#pragma once

#include "adapters/http/route.h"

typedef struct {
    CURL *curl;
    const Route *route;
    HttpReply *reply;
    struct curl_slist *headers;
    bool repeatable; /* sending it twice does no harm */
    bool sent;
    bool overflowed;
    size_t header_length; /* of all so far */
    char problem[CURL_ERROR_SIZE];
} Transfer;

CURL *transfer_new_handle(void);

/* Makes `curl` ready to perform. `transfer` must not move until it is cleared. */
void transfer_begin(Transfer *transfer, CURL *curl, const Route *route, const HttpRequest *request,
                    HttpReply *reply);

/* Turns libcurl's result into a fault. */
bool transfer_check(const Transfer *transfer, CURLcode result, GError **error);

/* Leaves the handle with nothing but its connection. */
void transfer_clear(Transfer *transfer);
