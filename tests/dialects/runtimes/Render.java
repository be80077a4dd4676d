import java.io.FileInputStream;
import java.text.MessageFormat;
import java.util.Locale;
import java.util.Properties;

/** Prints the file, the key, the count and the text of each message. The first argument lists the counts. */
class Render {
    public static void main(String[] arguments) throws Exception {
        var out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (int index = 1; index < arguments.length; index++) {
            var messages = new Properties();
            messages.load(new FileInputStream(arguments[index]));
            for (String key : messages.stringPropertyNames()) {
                var format = new MessageFormat(messages.getProperty(key), Locale.ENGLISH);
                for (String count : arguments[0].split(",")) {
                    String text = format.format(new Object[] {Integer.valueOf(count), "Ida"});
                    out.println(String.join("\t", arguments[index], key, count, text));
                }
            }
        }
    }
}
