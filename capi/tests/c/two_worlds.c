// Prints the hashes of two worlds: stepped one after the other, and then on two threads at once.

#include <pthread.h>

#include "game.h"

static void *run(void *game) {
    play(game, 600);
    return NULL;
}

int main(void) {
    for (int at_once = 0; at_once < 2; at_once++) {
        Game games[2];
        pthread_t threads[2];
        pop_host host;
        POP_INIT(host);
        host.threads = at_once ? 2 : 1;
        host.simd = at_once ? pop_simd_best() : POP_SIMD_PORTABLE;
        for (int nth = 0; nth < 2; nth++) begin(&games[nth], &host, 1 + nth);
        for (int nth = 0; nth < 2; nth++) CHECK(at_once ? !pthread_create(&threads[nth], NULL, run, &games[nth]) : !run(&games[nth]));
        for (int nth = 0; nth < 2 && at_once; nth++) CHECK(!pthread_join(threads[nth], NULL));
        printf("%016llx %016llx\n", (unsigned long long)hash(games[0].world), (unsigned long long)hash(games[1].world));
        for (int nth = 0; nth < 2; nth++) end(&games[nth]);
    }
}
