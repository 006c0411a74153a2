// Codes blocks of symbols by rank, and halves the rank of each that is seen. The data index two private tables.
//! global 16384
//! local 64
//! in uchar 2097152 0 64
//! out uint 16384
kernel void k(global const uchar *symbols, global uint *costs)
{
    uchar places[64], ranking[64];
    for (int i = 0; i < 64; i++)
        places[i] = ranking[i] = i;
    uint cost = 0;
    for (int i = 0; i < 128; i++) {
        uchar symbol = symbols[i * get_global_size(0) + get_global_id(0)];
        uchar place = places[symbol], displaced = ranking[place / 2];
        ranking[place] = displaced;
        places[displaced] = place;
        ranking[place / 2] = symbol;
        places[symbol] = place / 2;
        cost += 32 - clz((uint)place);
    }
    costs[get_global_id(0)] = cost;
}
