// A sealed-bid, second-price auction. Each of two brokers holds the bids of its own clients.
#include <stdint.h>

#ifndef N
#define N 4
#endif

struct bid {
    uint32_t bidder;
    uint32_t amount;
};

struct sale {
    uint32_t winner;
    uint32_t price;
};

// Of equal bids, the first wins.
static void consider(const struct bid bids[N], struct bid *best, uint32_t *price) {
    for (int i = 0; i < N; i++) {
        if (bids[i].amount > best->amount) {
            *price = best->amount;
            *best = bids[i];
        } else if (bids[i].amount > *price) {
            *price = bids[i].amount;
        }
    }
}

struct sale mpc_main(struct bid INPUT_A_bids[N], struct bid INPUT_B_bids[N]) {
    struct bid best = {0, 0};
    uint32_t price = 0;
    consider(INPUT_A_bids, &best, &price);
    consider(INPUT_B_bids, &best, &price);
    return (struct sale){.winner = best.bidder, .price = price};
}
