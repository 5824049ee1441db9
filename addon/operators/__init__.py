"""What buttons and scripts call. The operators' ids and arguments are public, and must stay."""
