/*
 * Each function but NAME_workspace_size first takes the weights file that was written with this
 * code: its bytes, aligned to 8 or better 64, and their count. It checks that count and the file's
 * header, which has a hash of the rest. NAME_check_weights reads all of the file and checks that
 * hash: call it once, after loading.
 */
