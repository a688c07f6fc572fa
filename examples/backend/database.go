package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"golang.org/x/crypto/bcrypt"
	_ "modernc.org/sqlite"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
)

const tables = `
CREATE TABLE IF NOT EXISTS accounts (
	id       INTEGER PRIMARY KEY,
	name     TEXT NOT NULL UNIQUE,
	password BLOB NOT NULL,
	banned   INTEGER NOT NULL DEFAULT 0,
	gold     INTEGER NOT NULL DEFAULT 0,
	medkits  INTEGER NOT NULL DEFAULT 2
);
CREATE TABLE IF NOT EXISTS results (
	key     TEXT PRIMARY KEY,
	match   TEXT NOT NULL,
	raid    INTEGER NOT NULL,
	account INTEGER NOT NULL REFERENCES accounts,
	haul    INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS results_by_account ON results (account);`

var (
	errNameTaken = errors.New("that name is taken")
	errSignIn    = errors.New("wrong name or password")
)

type database struct{ *sql.DB }

func openDatabase(path string) (*database, error) {
	// A commit must be on the disk before its item is acknowledged, hence synchronous(FULL).
	const options = "?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=busy_timeout(4000)&_txlock=immediate"
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+options)
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(tables); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return &database{db}, nil
}

func (db *database) register(ctx context.Context, name, password string) error {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if err != nil {
		return err
	}
	added, err := changed(db.ExecContext(ctx, `INSERT INTO accounts (name, password) VALUES (?, ?) ON CONFLICT DO NOTHING`, name, hash))
	if err == nil && !added {
		return errNameTaken
	}
	return err
}

func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (db *database) signIn(ctx context.Context, name, password string) (id int64, err error) {
	var hash []byte
	err = db.QueryRowContext(ctx, `SELECT id, password FROM accounts WHERE name = ?`, name).Scan(&id, &hash)
	if errors.Is(err, sql.ErrNoRows) || err == nil && bcrypt.CompareHashAndPassword(hash, []byte(password)) != nil {
		return 0, errSignIn
	}
	return id, err
}

type account struct {
	Name    string       `json:"name"`
	Gold    int          `json:"gold"`
	Raids   int          `json:"raids"`
	Medkits int          `json:"medkits"`
	Banned  bool         `json:"-"`
	Bag     []rules.Ware `json:"-"`
}

func (db *database) account(ctx context.Context, id int64) (a account, err error) {
	err = db.QueryRowContext(ctx, `SELECT name, gold, medkits, banned, (SELECT count(*) FROM results WHERE account = accounts.id)
		FROM accounts WHERE id = ?`, id).Scan(&a.Name, &a.Gold, &a.Medkits, &a.Banned, &a.Raids)
	a.Bag = slices.Repeat([]rules.Ware{rules.Medkit}, min(max(a.Medkits, 0), rules.BagSize))
	return a, err
}

// storeResult pays for a raid. An item may come again after a crash, so its key is stored in the same transaction.
func (db *database) storeResult(ctx context.Context, item hindcast.Item[rules.Result]) error {
	result, medkits := item.Value, 0
	for _, carried := range result.Carried {
		if carried.Ware == rules.Medkit {
			medkits++
		}
	}
	haul := rules.Worth(result.Carried...)
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after a commit
	isNew, err := changed(tx.ExecContext(ctx, `INSERT INTO results VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING`,
		item.Key, item.Match, result.Raid, result.Account, haul))
	if err != nil || !isNew {
		return err
	}
	// Their next bag has as many medkits as they carried out, and always one.
	_, err = tx.ExecContext(ctx, `UPDATE accounts SET gold = gold + ?, medkits = max(?, 1) WHERE id = ?`, haul, medkits, result.Account)
	if err != nil {
		return err
	}
	return tx.Commit()
}
