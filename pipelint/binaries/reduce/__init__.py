"""`reduce`: a smallest pipeline that still fails."""
