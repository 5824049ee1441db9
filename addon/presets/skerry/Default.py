# A preset that names no setting gives each its default.
