"""The bytes of an SPSS system file (.sav), for what pyreadstat cannot read or write."""
