// SPDX-License-Identifier: GPL-2.0-or-later
// Compiled code finds each of these nulls by faulting, and the JVM turns the fault into an exception.
public class Healthy {
    int value;

    static int read(Healthy object) {
        return object.value;
    }

    public static void main(String[] arguments) {
        int caught = 0;
        for (int i = 0; i < 200000; i++) {
            try {
                read(i % 1000 == 999 ? null : new Healthy());
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        System.out.println("caught " + caught);
        System.exit(Integer.parseInt(arguments[0]));
    }
}
