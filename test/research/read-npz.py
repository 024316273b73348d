"""Reads hftbacktest files with NumPy, holds each to the format's rules, and prints what each clock's side sees."""

import json
import sys
import zipfile

import numpy as np

EXCHANGE, LOCAL, BUY, SELL = 1 << 31, 1 << 30, 1 << 29, 1 << 28
DEPTH, TRADE, CLEAR, SNAPSHOT = 1, 2, 3, 4
FIELDS = "ev:u8 exch_ts:i8 local_ts:i8 px:f8 qty:f8 order_id:u8 ival:i8 fval:f8"


def replay(rows, clock):
    """The trades, and the book after each time at which it changed. Times are in microseconds."""
    assert (np.diff(rows[clock]) >= 0).all() and (rows[clock] % 1000 == 0).all()
    sides, books, trades, last_depth = {BUY: {}, SELL: {}}, {}, [], None
    for row in rows:
        kind, side, time = int(row["ev"]) & 255, int(row["ev"]) & (BUY | SELL), int(row[clock]) // 1000
        px, qty = float(row["px"]), float(row["qty"])
        if kind == TRADE:
            assert clock == "local_ts" or last_depth != time, "a trade comes after the depth of its own time"
            trades.append([time, {BUY: "buy", SELL: "sell", 0: None}[side], px, qty])
            continue
        assert books or kind == CLEAR, "the file opens with a book"
        if kind == CLEAR:
            sides[side] = {p: q for p, q in sides[side].items() if (p < px if side == BUY else p > px)}
        else:
            sides[side][px] = qty
        last_depth = time if kind == DEPTH else last_depth
        books[time] = [sorted(((p, q) for p, q in sides[s].items() if q > 0), reverse=s == BUY) for s in (BUY, SELL)]
    return {"trades": trades, "books": list(books.items())}


def read(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.namelist() == ["data.npy"] and archive.testzip() is None
        start = archive.read("data.npy")[:10]
        assert start[6:8] == b"\x01\x00" and (10 + int.from_bytes(start[8:], "little")) % 64 == 0
    data = np.load(path)["data"]
    assert data.dtype == np.dtype([(name, "<" + code) for name, code in (f.split(":") for f in FIELDS.split())])
    assert data.ndim == 1 and (data["local_ts"] >= data["exch_ts"]).all()
    exchange, local = (data[data["ev"] & np.uint64(bit) != 0] for bit in (EXCHANGE, LOCAL))
    assert len(exchange) == len(local) and (data["ev"] & np.uint64(EXCHANGE | LOCAL) != 0).all()
    return {"rows": len(data), "exchange": replay(exchange, "exch_ts"), "local": replay(local, "local_ts")}


print(json.dumps([read(path) for path in sys.argv[1:]]))
