"""Working as data: steps, chains of equalities and the symbols of statistics, with no wording and no markup."""
