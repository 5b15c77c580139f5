"""Images, and the weather that spoils them."""
