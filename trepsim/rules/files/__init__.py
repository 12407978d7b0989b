"""Rule files as text: reading and writing them, their earlier versions, and the hints for editors."""
