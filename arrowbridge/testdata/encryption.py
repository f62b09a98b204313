"""Reads the encrypted files that a Go test put in a folder, and writes the same table there with pyarrow and DuckDB."""

import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption

KEYS = {
    "footer": b"0123456789abcdef",
    "middle": b"0123456789abcdefghijklmn",
    "long": b"0123456789abcdefghijklmnopqrstuv",
}
PREFIX = b"orders"


def main(folder: Path) -> None:
    table = pq.read_table(folder / "plain.parquet")
    db = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    for name, key in KEYS.items():
        db.execute(f"PRAGMA add_parquet_key('{name}', '{key.decode()}')")

    for ours in sorted(folder.glob("chevron-*")):
        _, name, algorithm, footer, prefix, version = ours.stem.split("-")
        aad = None if prefix == "none" else PREFIX
        opening = encryption.create_decryption_properties(KEYS[name], aad_prefix=aad)
        got = pq.read_table(ours, decryption_properties=opening, page_checksum_verification=True)
        assert got.equals(table), ours

        sealing = encryption.create_encryption_properties(
            KEYS[name],
            aad_prefix=aad,
            store_aad_prefix=prefix != "supplied",
            encryption_algorithm=algorithm,
            plaintext_footer=footer == "plain",
        )
        pq.write_table(
            table,
            ours.with_name(ours.name.replace("chevron", "pyarrow")),
            encryption_properties=sealing,
            data_page_version=f"{version}.0",
            row_group_size=700,
            max_rows_per_page=100,
            write_page_index=True,
            write_page_checksum=True,
        )

    for name in KEYS:
        query = f"FROM read_parquet(?, encryption_config = {{footer_key: '{name}'}})"
        got = db.execute(query, [str(folder / f"unpaged_{name}.parquet")]).to_arrow_table()
        assert got.to_pylist() == table.to_pylist(), name

    assert pq.read_table(folder / "partly.parquet", columns=["id"]).equals(table.select(["id"]))
    got = db.execute("SELECT id FROM read_parquet(?)", [str(folder / "partly.parquet")]).to_arrow_table()
    assert got.equals(table.select(["id"]))

    # Without its httpfs extension, DuckDB encrypts only if told that weak nonces will do.
    db.execute("SET force_mbedtls_unsafe = true")
    db.register("accounts", table)
    target = folder / "duckdb-footer-AES_GCM_V1-encrypted-none-1.parquet"
    db.execute("COPY accounts TO ? (ENCRYPTION_CONFIG {footer_key: 'footer'})", [str(target)])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
